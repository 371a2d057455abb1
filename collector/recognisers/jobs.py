"""Registers the job that erases what a trained model no longer needs in storage."""

from collector.jobs.lanes import FAST
from collector.jobs.registry import register

# In the fast lane, like the files of an erased take.
TIDY_MODEL = register("tidy_model", "collector.recognisers.model_files.tidy", FAST)
