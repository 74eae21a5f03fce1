# Loads the networks into sna and igraph, and checks their counts against netcog's.
#
#     Rscript networks/load.R
#
# To work with them, run source("load.R") in this folder. Then networks[["RUN/WAVE/QUESTION"]]
# has `css`, a perceiver by sender by receiver array for sna, and `graph`, for igraph.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
is_run <- length(script) == 1 && basename(script) == "load.R"
folder <- if (is_run) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."

read_css <- function(path) {
  rows <- read.csv(path, check.names = FALSE, encoding = "UTF-8")
  people <- names(rows)[-(1:2)]
  n <- length(people)
  css <- aperm(array(as.numeric(as.matrix(rows[-(1:2)])), c(n, n, n)), c(2, 1, 3))
  dimnames(css) <- list(perceiver = people, sender = people, receiver = people)
  css
}

index <- read.csv(file.path(folder, "index.csv"), encoding = "UTF-8")
networks <- Map(
  function(array, graph) {
    list(
      css = read_css(file.path(folder, array)),
      graph = igraph::read_graph(file.path(folder, graph), format = "graphml")
    )
  },
  index$array, index$graph
)
names(networks) <- sub("\\.csv$", "", index$array)

count_again <- function(network, is_directed) {
  css <- network$css
  ties <- function(x) sum(x, na.rm = TRUE) / if (is_directed) 1 else 2
  by_sna <- function(method) sna::consensus(css, mode = "digraph", method = method)
  # sna lets one report decide a pair. netcog leaves a pair out unless both members answered.
  both_answered <- !is.na(by_sna("OR.row") + by_sna("OR.col"))
  is_true <- igraph::E(network$graph)$is_true
  c(
    n_people = igraph::vcount(network$graph),
    n_yeses = ties(css),
    las_intersection = ties(by_sna("LAS.intersection") * both_answered),
    las_union = ties(by_sna("LAS.union") * both_answered),
    consensus = ties(by_sna("central.graph")),
    true_ties = sum(is_true)
  )
}

counts <- t(mapply(count_again, networks, index$is_directed))
ours <- as.matrix(index[colnames(counts)])
differs <- which(rowSums(counts != ours, na.rm = TRUE) > 0)
if (length(differs)) stop("The counts differ for: ", toString(names(networks)[differs]))
cat("Loaded", length(networks), "networks. sna and igraph give all", sum(!is.na(ours)), "counts.\n")
