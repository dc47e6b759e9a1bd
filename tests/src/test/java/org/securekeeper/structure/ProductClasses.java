package org.securekeeper.structure;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.List;
import org.securekeeper.kit.Product;

/** The compiled classes of the modules that users get. */
final class ProductClasses {
  static final List<String> MODULES =
      List.of("protocol", "jni", "history", "client-tls", "owner", "zookeeper-patch", "cli");

  /** Those that only keep an earlier release's programs working. */
  static final DescribedPredicate<JavaClass> FORWARDER =
      DescribedPredicate.describe(
          "a deprecated forwarder",
          type ->
              type.getPackageName().matches("org\\.(securekeeper|apache\\.zookeeper\\.server).*")
                  && topLevel(type).isAnnotatedWith(Deprecated.class));

  /** All but the forwarders, and the class that is kept as a resource to stand in for Jute's. */
  static final JavaClasses CURRENT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/META-INF/"))
          .importPaths(MODULES.stream().map(ProductClasses::folder).toList())
          .that(DescribedPredicate.not(FORWARDER));

  private ProductClasses() {}

  private static Path folder(String module) {
    return Product.ROOT.resolve(module).resolve("target/classes");
  }

  static JavaClass topLevel(JavaClass type) {
    JavaClass element = type.getBaseComponentType();
    return element.getEnclosingClass().map(ProductClasses::topLevel).orElse(element);
  }

  static boolean isOurs(JavaClass type) {
    return CURRENT.contain(topLevel(type).getName());
  }
}
