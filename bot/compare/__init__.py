"""Plans a comparison, screens its cases, confirms the suspects and holds the gate."""
