"""The learners that Carmona-Cejudo compares in section 5.3.2. They serve `replay`, not the service."""
