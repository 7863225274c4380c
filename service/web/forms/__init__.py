"""Forms, made from the types that read their answers."""
