"""STUM (Liu & Zhang): pictures and sounds share one feature space because they share moments in time.

What learns (`fixations`, `sampling`, `losses`, `time_cues`, `training`, `clusters`, `decoders`) is given a
`stream` and nothing else. Which object a picture shows is known only to `corpus`, `teacher`, `judges` and
`grading`.
"""
