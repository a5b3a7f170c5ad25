"""One mailbox, over IMAP and SMTP. Its functions block and parse strangers' mail, so run them isolated."""
