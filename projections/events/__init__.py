"""The stored vocabulary. A released type name or field is never changed in place."""
