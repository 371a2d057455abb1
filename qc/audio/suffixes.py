"""List the file endings that count as audio when a folder is searched."""

AUDIO_SUFFIXES = {
    *(".3g2", ".3ga", ".3gp", ".3gpp", ".aac", ".adts", ".aif", ".aifc", ".aiff", ".amr", ".au"),
    *(".awb", ".caf", ".flac", ".m4a", ".m4b", ".mka", ".mkv", ".mov", ".mp3", ".mp4", ".oga"),
    *(".ogg", ".opus", ".sph", ".w64", ".wav", ".weba", ".webm", ".wma", ".wv1", ".wv2"),
}
