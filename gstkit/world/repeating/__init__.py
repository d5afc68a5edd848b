"""Buildings that repeat one room, as hotels, dormitories and offices do."""
