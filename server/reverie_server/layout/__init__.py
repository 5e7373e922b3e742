"""Laying a scene out: a box for each label, from the statistics of labels and pairs alone."""
