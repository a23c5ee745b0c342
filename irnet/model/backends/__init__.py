"""The compiler of growth rules, and the guards that every engine shares."""
