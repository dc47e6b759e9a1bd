package org.securekeeper.model;

import java.util.function.Supplier;

/** One move of a client, the host or the owner. Its words are worked out only for a trace. */
record Step(State next, Supplier<String> words) {}
