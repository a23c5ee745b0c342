"""From a growth rule to the recurrences of a family or a moment, and the proved result."""
