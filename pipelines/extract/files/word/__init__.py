"""Word, in its five formats: .docx, flat OPC, Word 2003 XML, .doc and RTF."""
