"""`hebbtrack track`: from recordings to MOTChallenge rows, an event log and an annotated video."""
