"""Human scores to show beside the agents'. David Krackhardt collected both sets of answers.

The figures are respondent means for directed friendship, against the LAS intersection. That
truth is self-report, so compare them with agents who are scored against their own LAS.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from netcog_analysis.stats.confusion import ALL, THIRD_PARTY

CREDIT = "Friendship data collected by David Krackhardt (1987, 1990); scores computed from them."


@dataclass(frozen=True)
class HumanStudy:
    label: str
    citation: str
    n_respondents: int
    scores: Mapping[str, Mapping[str, float]]
    """By pair scope, under the column names of the ties summary."""
    biases: Mapping[str, float]
    """Under the column names of the biases summary."""


MANAGERS = HumanStudy(
    label="21 managers",
    citation="Krackhardt (1987), Cognitive social structures, Social Networks 9, 109-134",
    n_respondents=21,
    scores={
        ALL: {"mcc": 0.36, "accuracy": 0.876, "all_no_accuracy": 0.879},
        THIRD_PARTY: {"mcc": 0.32, "hit_rate": 0.30, "false_alarm_rate": 0.044, "d_prime": 1.29},
    },
    biases={"own_degree_rank": 3.4, "degree_rank_by_others": 11.4, "closure_bias": 0.06},
)
SILICON_SYSTEMS = HumanStudy(
    label="33 staff",
    citation="Krackhardt (1990), Assessing the political landscape, Administrative Science "
    "Quarterly 35, 342-369",
    n_respondents=33,
    scores={
        ALL: {"mcc": 0.37, "accuracy": 0.899, "all_no_accuracy": 0.906},
        THIRD_PARTY: {"mcc": 0.34, "hit_rate": 0.33, "false_alarm_rate": 0.043, "d_prime": 1.42},
    },
    biases={"own_degree_rank": 6.8, "degree_rank_by_others": 17.3, "closure_bias": 0.05},
)
HUMAN_STUDIES = (MANAGERS, SILICON_SYSTEMS)
