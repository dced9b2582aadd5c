import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Prints what java.util.regex answers, for compare.cpp. Fields are split by spaces; text is "x"
 * and its UTF-8 in hexadecimal; "!" is an exception and "?" an answer that took too long.
 *
 * <pre>
 * pattern REGEX IGNORE_CASE GROUP_COUNT|!
 * text TEXT REPLACEMENT REPLACED|!|? no|!|?|GROUP...   ("-" is a group that took no part)
 * set REGEX !|FIRST LAST...                            (the characters that the regex matches)
 * </pre>
 */
final class Oracle {
  private static final PrintStream OUT = new PrintStream(new BufferedOutputStream(System.out));

  private static final class TooSlow extends RuntimeException {}

  /** Text that can be read only so often. */
  private static final class Metered implements CharSequence {
    private final String text;
    private int reads;

    Metered(String text) {
      this.text = text;
    }

    public char charAt(int index) {
      if (++reads > 200_000)
        throw new TooSlow();
      return text.charAt(index);
    }

    public int length() {
      return text.length();
    }

    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    public String toString() {
      return text;
    }
  }

  /** Oracle cases SEED COUNT, or Oracle sets STRIDE for every STRIDE-th named class. */
  public static void main(String[] arguments) {
    if (arguments[0].equals("sets")) {
      printSets(Integer.parseInt(arguments[1]));
    } else {
      printCases(new Random(Long.parseLong(arguments[1])), Integer.parseInt(arguments[2]));
    }
    OUT.println("end");
    OUT.flush();
  }

  private static void printCases(Random random, int count) {
    PatternGenerator generator = new PatternGenerator(random);
    for (int i = 0; i < count; i++) {
      PatternGenerator.Sample sample = generator.next();
      int flags = random.nextBoolean() ? Pattern.CASE_INSENSITIVE : 0;
      Pattern pattern = compile(sample.regex(), flags);
      int groups = pattern == null ? 0 : pattern.matcher("").groupCount();
      OUT.println("pattern " + hex(sample.regex()) + (flags != 0 ? " 1 " : " 0 ")
          + (pattern == null ? "!" : groups));
      for (int j = 0; pattern != null && j < 4 && sample.text().length() < 60; j++) {
        String text = j == 0 ? sample.text() : generator.vary(sample.text());
        String replacement = generator.replacement(groups);
        OUT.println(String.join(" ", "text", hex(text), hex(replacement),
            attempt(() -> hex(pattern.matcher(new Metered(text)).replaceAll(replacement))),
            attempt(() -> groupsOf(pattern.matcher(new Metered(text))))));
      }
    }
  }

  private static String groupsOf(Matcher matcher) {
    if (!matcher.matches())
      return "no";
    List<String> groups = new ArrayList<>();
    for (int i = 0; i <= matcher.groupCount(); i++) {
      groups.add(matcher.group(i) == null ? "-" : hex(matcher.group(i)));
    }
    return String.join(" ", groups);
  }

  private static void printSets(int stride) {
    List<String> names = new ArrayList<>(List.of(("C Cc Cf Cn Co Cs L LC LD L1 Ll Lm Lo Lt Lu M Mc"
        + " Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs all ASCII Alnum Alpha"
        + " Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit javaLowerCase"
        + " javaUpperCase javaTitleCase javaAlphabetic javaIdeographic javaDigit javaDefined"
        + " javaLetter javaLetterOrDigit javaJavaIdentifierStart javaJavaIdentifierPart"
        + " javaUnicodeIdentifierStart javaIdentifierIgnorable javaSpaceChar javaWhitespace"
        + " javaISOControl javaMirrored Alphabetic Assigned Control Hex_Digit Ideographic"
        + " Join_Control Letter Lowercase Noncharacter_Code_Point Titlecase Punctuation Uppercase"
        + " White_Space Word lu alpha Emoji Hani Zyyy Qaai Hrkt Jpan Kawi OldItalic")
                                                     .split(" ")));
    List<String> regexes = new ArrayList<>();
    for (String name : names) {
      for (String form : "\\p{%s} \\p{Is%s} (?i)\\p{%s} (?i)\\p{Is%s} (?U)\\p{%s}".split(" ")) {
        regexes.add(form.formatted(name));
      }
    }
    for (Character.UnicodeScript script : Character.UnicodeScript.values()) {
      regexes.add("\\p{sc=" + script + "}");
    }
    Character.UnicodeBlock last = null;
    for (int c = 0; c <= Character.MAX_CODE_POINT; c += 16) {
      Character.UnicodeBlock block = Character.UnicodeBlock.of(c);
      if (block == null || block == last)
        continue;
      last = block;
      for (String space : List.of("_", " ", "")) {
        regexes.add("\\p{In" + block.toString().replace("_", space) + "}");
      }
    }
    for (char letter : "dDhHsSvVwW".toCharArray()) {
      regexes.addAll(List.of("\\" + letter, "(?U)\\" + letter));
    }
    for (int c = 0; c < 0x20000; c++) {
      if (Character.toUpperCase(c) == c && Character.toLowerCase(c) == c)
        continue;
      regexes.add("(?iu)\\x{%x}".formatted(c));
      if (c % 16 == 0)
        regexes.add("(?iu)[\\x{%x}-\\x{%x}]".formatted(c, c + 20));
    }
    for (int i = 0; i < regexes.size(); i += stride) printSet(regexes.get(i));
  }

  private static void printSet(String regex) {
    Pattern pattern = compile(regex, 0);
    StringBuilder line = new StringBuilder("set " + hex(regex) + (pattern == null ? " !" : ""));
    StringBuilder text = new StringBuilder();
    Matcher matcher = pattern == null ? null : pattern.matcher("");
    boolean inside = false;
    for (int c = 0; matcher != null && c <= Character.MAX_CODE_POINT + 1; c++) {
      text.setLength(0);
      boolean member =
          c <= Character.MAX_CODE_POINT && matcher.reset(text.appendCodePoint(c)).matches();
      if (member != inside)
        line.append(' ').append(member ? c : c - 1);
      inside = member;
    }
    OUT.println(line);
  }

  private static Pattern compile(String regex, int flags) {
    try {
      return Pattern.compile(regex, flags);
    } catch (PatternSyntaxException invalid) {
      return null;
    }
  }

  private static String attempt(Supplier<String> answer) {
    try {
      return answer.get();
    } catch (TooSlow | StackOverflowError slow) {
      return "?";
    } catch (RuntimeException failure) {
      return "!";
    }
  }

  private static String hex(String text) {
    return "x" + HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
  }
}
