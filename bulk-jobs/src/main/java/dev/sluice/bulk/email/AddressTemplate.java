package dev.sluice.bulk.email;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bulk.template.Templates;
import dev.sluice.bulk.template.TextTemplate;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.problem.Problem;
import jakarta.mail.internet.InternetAddress;
import java.io.UnsupportedEncodingException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One address, alone or as {@code Name <address>}. The two parts are filled apart, so no value can add another address. */
record AddressTemplate(TextTemplate name, TextTemplate address) {
    private static final Pattern NAMED = Pattern.compile("\\s*\"?(.*?)\"?\\s*<([^<>]*)>\\s*");
    private static final String ATOM = "[\\w#$&'*+/=?^`{|}~-]++";
    private static final Pattern ADDRESS =
            Pattern.compile(ATOM + "(\\." + ATOM + ")*+@[A-Za-z0-9-]++(\\.[A-Za-z0-9-]++)*+");
    private static final int LONGEST = 254;

    static AddressTemplate parse(String field, String source, Templates templates) {
        Matcher named = NAMED.matcher(source);
        boolean hasName = named.matches();
        TextTemplate address = templates.text(field, hasName ? named.group(2) : source);
        if (address.placeholders().isEmpty()
                && !isAddress(address.constants().get(0).strip())) {
            throw Problem.invalid(
                    field,
                    Problem.quote(source) + " is not an address like team@mail.example or Team <team@mail.example>.");
        }
        return new AddressTemplate(templates.text(field, hasName ? named.group(1) : ""), address);
    }

    InternetAddress fill(Values values) {
        String text = address.fill(values).strip();
        if (!isAddress(text)) {
            throw address.placeholders()
                    .get(0)
                    .unusable("must be one ASCII mail address, and gives " + Problem.quote(text) + ".");
        }
        String personal = MessageTemplate.oneLine(name, values);
        try {
            return new InternetAddress(text, personal.isBlank() ? null : personal, UTF_8.name());
        } catch (UnsupportedEncodingException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Stricter than the standard, whose quotes, groups, % and ! can name a second recipient. */
    private static boolean isAddress(String text) {
        return text.length() <= LONGEST && ADDRESS.matcher(text).matches();
    }
}
