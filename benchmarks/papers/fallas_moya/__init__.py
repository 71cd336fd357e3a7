"""The experiment of Fallas Moya, "Object Tracking Based on Hierarchical Temporal Memory Classification", chapter 4."""

from benchmarks.papers.fallas_moya.tables import fallas_moya_tables

__all__ = ["fallas_moya_tables"]
