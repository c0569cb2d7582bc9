"""Classify rows by Bayes' rule on a density for each class."""
