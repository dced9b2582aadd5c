import java.util.Random;

/** Random regexes over Java's whole grammar, valid or not, and texts that tend to match them. */
final class PatternGenerator {
  /** A regex with one text that it may match. */
  record Sample(String regex, String text) {
    Sample then(Sample next) {
      return new Sample(regex + next.regex, text + next.text);
    }

    Sample within(String opening, String closing) {
      return new Sample(opening + regex + closing, text);
    }
  }

  private static final String[] COMMON = {"a", "a", "a", "b", "b", "_", "1", "A"};
  private static final String[] RARE = {"k", "K", "\u212a", "s", "\u017f", "i", "\u0130", "\u0131",
      "\u00e9", "\u00c9", "\u00df", "\u1e9e", "\u01c5", "\u03c2", "\u03a3", "\u8ba2", "\u0661",
      "\u0301", "\ud83d\ude00", "\ud801\udc00", "\n", "\r", "\r\n", "\u0085", "\u2028", " ", "\t",
      "-", "]", "}", "&", "#", ",", "<", "0", "7"};
  private static final String[][] ESCAPES = {{"\\.", "."}, {"\\-", "-"}, {"\\\\", "\\"},
      {"\\t", "\t"}, {"\\n", "\n"}, {"\\r", "\r"}, {"\\x61", "a"}, {"\\x{8ba2}", "\u8ba2"},
      {"\\u0041", "A"}, {"\\0141", "a"}, {"\\061", "1"}, {"\\cJ", "\n"}, {"\\e", "\033"},
      {"\\ud83d\\ude00", "\ud83d\ude00"}, {"\\Qa.b\\E", "a.b"}, {"\\Q1\\E", "1"}, {"\\Q\\E", ""},
      {"\\ ", " "}, {"\\\u00e9", "\u00e9"}};
  private static final String[] CLASSES =
      ("\\d \\w \\w \\s \\D \\W \\S \\h \\H \\v \\V \\pL \\p{Lu}"
          + " \\p{Ll} \\P{Lu} \\p{Alpha} \\p{Lower} \\p{Upper} \\p{Digit} \\p{Punct} \\p{IsHan}"
          + " \\p{IsLatin} \\p{InGreek} \\p{javaLowerCase} \\p{IsAlphabetic} \\p{gc=Nd}")
          .split(" ");
  private static final String[] ANCHORS = "^ ^ $ $ \\A \\z \\Z \\b \\b \\B \\G".split(" ");
  private static final String[] FLAGS = "i -i iu s m d md x U -u is-m".split(" ");
  private static final String[] NOISE = ("( ) [ ] { } | * + ? \\ ^ - && & {2} {,2} {2,1} (? (?< \\Q"
      + " \\E \\k \\p \\p{ \\0 \\8 \\x \\u \\c \\K \\y (?P<n> (?# (?| (*F) (?R) [:alpha:] \\X"
      + " \\b{g} \\N{SPACE} (?c) \\ud83d # \n")
                                            .split(" ");

  private final Random random;
  private int groups;
  private String[] captured;
  private int rarity;

  PatternGenerator(Random random) {
    this.random = random;
  }

  Sample next() {
    groups = 0;
    captured = new String[100];
    rarity = oneIn(3) ? 3 : 30;
    Sample sample = alternation(random.nextInt(4));
    if (oneIn(12))
      sample = sample.within("(?" + pick(FLAGS) + ")", "");
    String regex = sample.regex;
    if (regex.contains("(?x")) {
      for (int i = random.nextInt(4); i > 0; i--) regex = insert(regex, oneIn(4) ? "#c\n" : " ");
    }
    if (oneIn(8))
      regex = oneIn(3) ? delete(regex) : insert(regex, pick(NOISE));
    return new Sample(regex, sample.text);
  }

  /** The text with a small change, or quite another one. */
  String vary(String text) {
    return switch (random.nextInt(5)) {
      case 0 -> delete(text);
      case 1 -> insert(text, letter());
      case 2 -> text + letter() + text;
      case 3 -> insert(delete(text), letter());
      default -> letter() + letter() + (oneIn(2) ? letter() + letter() : "");
    };
  }

  /** A replacement string, now and then a faulty one. */
  String replacement(int groupCount) {
    StringBuilder result = new StringBuilder("<");
    for (int i = random.nextInt(3); i > 0; i--) {
      result.append("$").append(random.nextInt(groupCount + 1)).append(oneIn(8) ? "1" : "|");
    }
    if (oneIn(10))
      result.append(pick("$ \\ \\$ \\\\ $9 ${g1} ${g2} ${1} ${ ${}".split(" ")));
    return result.toString();
  }

  private Sample alternation(int depth) {
    Sample result = sequence(depth);
    int branches = oneIn(40) ? 9 : oneIn(3) ? 2 + random.nextInt(2) : 1;
    for (int i = 2; i <= branches; i++) {
      Sample branch = sequence(branches > 3 ? 0 : depth);
      result = new Sample(result.regex + "|" + branch.regex, oneIn(i) ? branch.text : result.text);
    }
    return result;
  }

  private Sample sequence(int depth) {
    Sample result = new Sample("", "");
    for (int i = oneIn(12) ? 0 : 1 + random.nextInt(3); i > 0; i--) {
      Sample atom = depth > 0 && oneIn(2) ? group(depth - 1) : atom();
      result = result.then(oneIn(3) ? repeat(atom) : atom);
    }
    return result;
  }

  private Sample repeat(Sample body) {
    String[] forms = {"*", "*", "+", "+", "?", "?", "{2}", "{0}", "{1}", "{0,1}", "{1,2}", "{2,}"};
    String form = pick(forms);
    int rounds = form.contains("2") ? 2 : form.equals("{0}") ? 0 : random.nextInt(3);
    return new Sample(body.regex + form
            + (oneIn(4)        ? "?"
                    : oneIn(6) ? "+"
                               : ""),
        body.text.repeat(form.equals("?") || form.endsWith("1}") ? Math.min(rounds, 1) : rounds));
  }

  private Sample group(int depth) {
    int kind = random.nextInt(20);
    if (kind < 9 && groups < 90) {
      int number = ++groups;
      Sample body = alternation(depth);
      captured[number] = body.text;
      return body.within(kind == 0 ? "(?<g" + number + ">" : "(", ")");
    }
    if (kind < 14)
      return alternation(depth).within("(?:", ")");
    if (kind < 15)
      return alternation(depth).within("(?" + pick(FLAGS) + ":", ")");
    if (kind < 16)
      return alternation(depth).within("(?>", ")");
    String look = pick(new String[] {"(?=", "(?!", "(?<=", "(?<!"});
    Sample body = alternation(look.length() == 4 && !oneIn(4) ? 0 : depth);
    return new Sample(look + body.regex + ")", "");
  }

  private Sample atom() {
    int kind = random.nextInt(40);
    if (kind < 3)
      return new Sample(".", letter());
    if (kind < 7)
      return new Sample(pick(CLASSES), letter());
    if (kind < 11)
      return new Sample(bracketed(2), letter());
    if (kind < 13)
      return new Sample(pick(ANCHORS), "");
    if (kind < 15) {
      String[] escape = pick(ESCAPES);
      return new Sample(escape[0], escape[1]);
    }
    if (kind < 17 && groups > 0) {
      int number = 1 + random.nextInt(groups + (oneIn(10) ? 1 : 0));
      String text = captured[number] == null ? "" : captured[number];
      return new Sample(oneIn(10) ? "\\k<g" + number + ">" : "\\" + number, text);
    }
    if (kind == 17 && oneIn(3))
      return new Sample("(?" + pick(FLAGS) + ")", "");
    if (kind == 18 && oneIn(4))
      return new Sample("\\R", oneIn(2) ? "\r\n" : "\n");
    String letter = letter();
    return new Sample(letter, letter);
  }

  private String bracketed(int depth) {
    StringBuilder result = new StringBuilder(oneIn(4) ? "[^" : "[");
    for (int i = 1 + random.nextInt(3); i > 0; i--) {
      // clang-format off
      result.append(switch (random.nextInt(10)) {
        case 0, 1 -> pick("a-z A-Z 0-9 _-b \u00e0-\u00ff Z-k \\x20-\\uffff \\v-z".split(" "));
        case 2 -> pick(CLASSES);
        case 3 -> oneIn(2) ? pick(ESCAPES)[0] : letter() + "-";
        case 4 -> depth > 0 ? bracketed(depth - 1) : "a";
        default -> letter();
      });
      // clang-format on
      if (i > 1 && oneIn(6))
        result.append("&&");
    }
    return result.append("]").toString();
  }

  private String letter() {
    return pick(oneIn(rarity) ? RARE : COMMON);
  }

  private int place(String text) {
    return text.offsetByCodePoints(0, random.nextInt(text.codePointCount(0, text.length()) + 1));
  }

  private String insert(String text, String piece) {
    return new StringBuilder(text).insert(place(text), piece).toString();
  }

  private String delete(String text) {
    int at = place(text);
    if (at == text.length())
      return text;
    return text.substring(0, at) + text.substring(text.offsetByCodePoints(at, 1));
  }

  private boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  private <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
