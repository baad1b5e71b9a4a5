"""The content as Markdown or plain text."""
