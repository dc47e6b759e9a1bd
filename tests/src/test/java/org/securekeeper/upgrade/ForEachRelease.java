package org.securekeeper.upgrade;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs a class once for each {@link Release}, which it gets in a {@code @Parameter} field. Its name
 * must end in Check, which `make upgrade` selects and `make test` does not.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedClass(name = "{0}")
@MethodSource("org.securekeeper.upgrade.Release#all")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@interface ForEachRelease {}
