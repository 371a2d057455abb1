"""What `batao doctor` examines. Each check yields findings, and a bad one names its fix."""
