"""Reading attachments. A library is imported when the first file that needs it arrives."""
