import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.jute.Record;
import org.apache.jute.compiler.generated.Rcc;

/**
 * Writes the Jute C bindings into the working folder, for the records that a C file names. The jar
 * has Jute's compiler but not its input, so the records are described from their Java classes.
 */
public final class JuteBindings {
  private final Set<Class<?>> described = new LinkedHashSet<>();
  private final StringBuilder description = new StringBuilder("module zookeeper {\n");

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    var names = Pattern.compile("(?<=\\bX\\()\\w+").matcher(Files.readString(Path.of(args[0])));
    var bindings = new JuteBindings();
    for (String name : names.results().map(MatchResult::group).toList()) {
      bindings.describe(Class.forName("org.apache.zookeeper.proto." + name));
    }
    for (String header : new String[] {"RequestHeader", "ReplyHeader", "MultiHeader"}) {
      bindings.describe(Class.forName("org.apache.zookeeper.proto." + header));
    }
    Files.writeString(Path.of("zookeeper.jute"), bindings.description.append("}\n"));
    Rcc.main(new String[] {"-l", "c", "zookeeper.jute"});
    useArena(Path.of("zookeeper.jute.c"));
    useBytes(Path.of("zookeeper.jute.h"));
    callDirectly(Path.of("zookeeper.jute.c"));
  }

  /**
   * There is one kind of archive, so a call through its members becomes one of a function in
   * recordio.h. The wire has no names of fields, and no marks at the ends of a record or a vector.
   */
  private static void callDirectly(Path source) throws IOException {
    String code =
        Files.readString(source)
            .replace("_String(", "_Buffer(")
            .replaceAll("in->deserialize_(\\w+)\\(in, \"\\w+\"", "sk_read_$1(in")
            .replaceAll("out->serialize_(\\w+)\\(out, \"\\w+\"", "sk_write_$1(out")
            .replace("in->start_vector(in, tag", "sk_read_count(in")
            .replace("out->start_vector(out, tag", "sk_write_Int(out")
            .replaceAll("in->(start|end)_\\w+\\(in, tag", "sk_read_status(in")
            .replaceAll("out->(start|end)_\\w+\\(out, tag\\)", "0");
    Files.writeString(source, code);
  }

  /** Only the archive looks inside a string or a buffer, and it keeps both as sk_bytes. */
  private static void useBytes(Path header) throws IOException {
    String types = Files.readString(header);
    Files.writeString(
        header, types.replaceAll("(?m)^ +(char \\*|struct buffer) ", "    sk_bytes "));
  }

  /** Vectors come from the archive's arena, so the functions that manage their memory go. */
  private static void useArena(Path source) throws IOException {
    String code =
        Files.readString(source)
            .replaceAll("(?ms)^(int|void) (de)?allocate_.*?^}\n", "")
            .replace("calloc(v->count, ", "sk_archive_vector(in, &v->count, ");
    if (code.contains("alloc") || code.contains("free(")) {
      throw new IOException("Jute's compiler now allocates in a way that the archive cannot guard");
    }
    Files.writeString(source, code);
  }

  private void describe(Class<?> record) {
    if (!described.add(record)) {
      return;
    }
    var fields = new StringBuilder();
    for (Field field : record.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        fields.append("    %s %s;\n".formatted(typeOf(field.getGenericType()), field.getName()));
      }
    }
    description.append("  class %s {\n%s  }\n".formatted(record.getSimpleName(), fields));
  }

  private String typeOf(Type type) {
    if (type instanceof ParameterizedType list) {
      return "vector<" + typeOf(list.getActualTypeArguments()[0]) + ">";
    }
    Class<?> plain = (Class<?>) type;
    if (Record.class.isAssignableFrom(plain)) {
      describe(plain);
    }
    return plain == String.class
        ? "ustring"
        : plain == byte[].class ? "buffer" : plain.getSimpleName();
  }
}
