"""What every result can do, and the formats that it is written in."""
