"""How well systems do against verified transcripts."""
