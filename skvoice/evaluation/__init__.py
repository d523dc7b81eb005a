"""Speaker-disjoint protocols, intervals and the confound audit."""
