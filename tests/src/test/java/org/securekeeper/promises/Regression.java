package org.securekeeper.promises;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test of a fault that release 1 has. `make regressions` runs it on that release, where it must
 * fail, and for the given reason.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Test
@Tag("regression")
@ExtendWith(Subject.class)
@interface Regression {
  /** A part of the failure's message. */
  String value();
}
