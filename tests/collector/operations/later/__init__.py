"""A later Batao: one more app, whose migrations read and alter the rows of today."""
