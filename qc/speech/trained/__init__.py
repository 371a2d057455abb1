"""Runs a recogniser that Batao trained: a small CTC head on the first layers of Whisper."""
