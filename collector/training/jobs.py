"""Registers the job that trains a model."""

from collector.jobs.lanes import DEEP
from collector.jobs.registry import register

TRAIN = register("train", "collector.training.running.train", DEEP)
