"""The English words that stand for a number. A model's prose is checked for them."""

import re

NUMBER_WORD = re.compile(
    r"zero(?:es|s)?|nil|nought|none|nobody|one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen\w*"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ies)\w*|tens"
    r"|(?:dozen|hundred|thousand|[mb]illion|third|quarter|(?:four|fif|six|seven|eigh|nin|ten)th)s?"
    r"|half|halv\w+|twice|thrice|(?:doub|trip|quadrup|quintup)l\w+|\w*(?<!un)fold|percent\w*|cent"
    r"|majority|minority|everyone|everybody|unanim\w+"
)
