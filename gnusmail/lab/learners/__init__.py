"""The learners that Carmona-Cejudo compares in section 5.3.2, and ABC-DynF with STFSIDF (chapter 8)."""
