"""What a call tells the user, with secrets masked."""
