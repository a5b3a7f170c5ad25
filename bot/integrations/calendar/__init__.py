"""ICS feeds and CalDAV servers. The functions block and parse strangers' invitations, so run them isolated."""
