"""The experiments of Zeng and Chen, "Online-Learned Classifiers for Robust Multitarget Tracking", section V."""
