"""The six baselines of Astudillo and Oommen's Table 2, and its folds, as Weka computes them."""

from vqlib.baselines.bayes import BayesNet, NaiveBayes
from vqlib.baselines.c45 import C45
from vqlib.baselines.java import WekaFolds
from vqlib.baselines.knn import KNN
from vqlib.baselines.quantizers import WekaLVQ1, WekaSOM

__all__ = ["C45", "KNN", "BayesNet", "NaiveBayes", "WekaFolds", "WekaLVQ1", "WekaSOM"]
