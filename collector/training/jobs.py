"""Registers the jobs that train a model, and that count what one would learn from."""

from collector.jobs.lanes import DEEP, SLOW
from collector.jobs.registry import register

TRAIN = register("train", "collector.training.running.train", DEEP)
FORECAST = register("forecast_training", "collector.training.forecasts.count", SLOW)
