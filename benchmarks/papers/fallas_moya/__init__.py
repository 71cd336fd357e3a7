"""The experiment of Fallas Moya, "Object Tracking Based on Hierarchical Temporal Memory Classification", chapter 4."""
