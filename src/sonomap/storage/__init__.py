"""A project's stored state, one module an entity. ``docs/format.md`` describes the format.

Every serializer names its fields, so renaming an attribute cannot change what is on disk.
"""
