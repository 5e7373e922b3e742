"""The papers' experiments, and scores on held-out images. docs/methods/evaluation.md gives the method.

experiment -> rounds -> tasks, run by workers -> outcomes -> summary -> tables and report
"""
