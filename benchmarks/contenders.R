# The R peers, timed as contenders.py times the others: contenders.R NAME FOLDER
arguments <- commandArgs(TRUE)
setwd(arguments[2])
job <- jsonlite::fromJSON("job.json")
numbers <- function(name) readBin(name, "double", file.size(name) / 8)
X <- matrix(numbers("X"), ncol = job$features, byrow = TRUE)
W <- matrix(numbers("W"), ncol = job$features, byrow = TRUE)
y <- factor(numbers("y"))

contenders <- list(
  "R kohonen" = function() {
    grid <- kohonen::somgrid(job$grid[2], job$grid[1], neighbourhood.fct = job$method)
    radius <- c(job$radius, if (job$method == "bubble") 0 else 1)
    kohonen::som(X, grid, rlen = job$steps / nrow(X), alpha = c(0.5, 0), radius = radius,
                 init = W, keep.data = FALSE)$codes[[1]]
  },
  "R class" = function() {
    class::lvq1(X, y, list(x = W, cl = y[seq_len(nrow(W))]), niter = job$steps, alpha = 0.03)$x
  }
)

invisible(lapply(c("kohonen", "class"), loadNamespace))
times <- c()
while (sum(times) < 4 && length(times) < 15) {
  set.seed(0)
  used <- system.time(result <- contenders[[arguments[1]]]())
  times <- c(times, used[["user.self"]] + used[["sys.self"]])
}
peak <- as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
cat(min(times), peak * 1024 / 1e6, "\n")
writeBin(as.vector(t(result)), "result")
