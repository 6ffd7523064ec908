"""What a student does with their own work, apart from how it is shown: progress, hints, the quiz and the lesson."""
