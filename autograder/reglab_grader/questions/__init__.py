"""What a question is: its definition, the catalogue that finds it, and the verifier that tries it."""
