package org.securekeeper.structure;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.securekeeper.structure.ProductClasses.CURRENT;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.io.IOException;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md that a compiler does not check. */
class ArchitectureTest {
  private static void assertNoCycleAmong(String parts, Function<JavaClass, String> partOf) {
    var assignment =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            return ProductClasses.isOurs(type)
                ? SliceIdentifier.of(partOf.apply(type))
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return parts;
          }
        };
    slices().assignedFrom(assignment).should().beFreeOfCycles().check(CURRENT);
  }

  @Test
  void noPackagesDependOnEachOther() {
    assertNoCycleAmong("packages", JavaClass::getPackageName);
  }

  @Test
  void noClassesDependOnEachOther() {
    assertNoCycleAmong("top-level classes", type -> ProductClasses.topLevel(type).getName());
  }

  @Test
  void theCommandsReachTheHostOnlyToStartIt() {
    noClasses()
        .that()
        .resideInAPackage("org.securekeeper.cli..")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAPackage("org.securekeeper.host..")
                .and(JavaClass.Predicates.resideOutsideOfPackage("..host.internal.startup")))
        .check(CURRENT);
  }

  @Test
  void theOwnersLibraryAndTheProtocolPrintNothing() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "org.securekeeper.owner..", "org.securekeeper.policy..", "org.securekeeper.protocol..")
        .should(ACCESS_STANDARD_STREAMS)
        .check(CURRENT);
  }

  @Test
  void nothingCurrentUsesAForwarder() {
    noClasses().should().dependOnClassesThat(ProductClasses.FORWARDER).check(CURRENT);
  }

  @Test
  void everyFailureHasATypeOfItsOwn() {
    noClasses()
        .that()
        .areNotAssignableTo(IOException.class)
        .should()
        .callConstructorWhere(target(owner(equivalentTo(IOException.class))))
        .check(CURRENT);
  }
}
