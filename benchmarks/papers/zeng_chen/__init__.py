"""The experiments of Zeng and Chen, "Online-Learned Classifiers for Robust Multitarget Tracking", section V."""

from benchmarks.papers.zeng_chen.experiments import zeng_chen_tables

__all__ = ["zeng_chen_tables"]
