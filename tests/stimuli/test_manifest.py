from yoked_stimuli.manifest import Stimulus, numbered_speakers


def test_a_speaker_has_the_number_that_is_in_their_words_names():
    said = [("wug", "Cy"), ("dax_speaker3", "Bo"), ("dax_speaker1", "Anna"), ("fep_speaker1", "Di")]
    stimuli = [Stimulus(word, "audio", word, who, str(n), "") for n, (word, who) in enumerate(said)]
    numbers = numbered_speakers(stimuli)
    assert numbers == {"Anna": "speaker 1", "Cy": "speaker 2", "Bo": "speaker 3", "Di": "speaker 4"}
