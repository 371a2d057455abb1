"""The headers and JSON keys that people use. Of two that are both there, the earlier wins."""

from stimuli.sheets import Column


def _column(key: str, aliases: str = "", keywords: str = "", *, prose: bool = False) -> Column:
    return Column(
        key, tuple(aliases.split()), tuple(keywords.split()), required=key == "file", prose=prose
    )


_IDS = "id utt_id utterance_id utt segment_id clip_id audio_id file_id recording_id"
# Only these are kept of a profile, so a name, a phone number or a birth date never comes in.
ANSWERS = (
    _column("native_language", "mother_tongue first_language l1 speaker_native_language"),
    _column("home_state", "state native_state speaker_home_state"),
    _column("year_of_study", "speaker_year_of_study"),
    _column("accent", "accents speaker_accent"),
    _column("dialect", "variant speaker_dialect"),
    *map(_column, ["district", "region", "country", "education", "occupation"]),
)
COLUMNS = (
    _column(
        "file",
        "audio_filepath audio_path file_path path file_name audio_file audio_file_name "
        f"wav_filename wav_path wav_file wav audio sound_file recording_file clip recording {_IDS}",
        "file filename path audio",
    ),
    _column("id", _IDS),
    _column(
        "transcript",
        "transcription text sentence raw_text raw_transcription normalized_text wrd words",
        "transcript transcription text sentence",
        prose=True,
    ),
    _column("text_state"),
    _column(
        "speaker_id",
        "speaker spk_id spk client_id participant_id participant speaker_code speaker_no "
        "subject_id talker informant speaker_name",
    ),
    _column("gender", "sex speaker_gender speaker_sex", "gender sex"),
    _column("age", "age_band age_group age_range age_years speaker_age_band speaker_age"),
    _column("split", "set subset partition"),
    _column("domain"),
    _column("captions", "caption_kind"),
    _column("start", "offset start_s start_time start_sec start_seconds start_time_s begin"),
    _column("end", "end_s end_time end_sec end_seconds end_time_s stop"),
    _column("duration", "duration_s duration_sec duration_seconds"),
    _column("start_ms", "start_time_ms offset_ms"),
    _column("end_ms", "end_time_ms"),
    _column("duration_ms"),
    *ANSWERS,
)
