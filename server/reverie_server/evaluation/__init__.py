"""The papers' experiments, and a held-out score. docs/evaluation.md gives the method.

experiment -> rounds -> tasks, run by workers -> outcomes -> summary -> tables and report
"""
