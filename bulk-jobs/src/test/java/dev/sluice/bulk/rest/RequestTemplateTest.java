package dev.sluice.bulk.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.template.UnusableItemException;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.http.OutboundRequest;
import dev.sluice.core.problem.Problem;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class RequestTemplateTest {
    private static final Tenant TENANT = new Tenant(new TenantId(1), "acme");

    @Provide
    Arbitrary<String> awkwardText() {
        return Arbitraries.of(
                        "/", "..", ".", "?", "&a=", "#", "%2e", "%", "\\", "@", ";", " ", "+", "\r\n", "\"", "{{id}}",
                        "$1", "é", "😀", "x")
                .list()
                .ofMinSize(1)
                .ofMaxSize(5)
                .map(parts -> String.join("", parts));
    }

    @Property(tries = 500, seed = "1")
    void textStaysInItsSegmentParameterAndField(@ForAll("awkwardText") String text) {
        RequestTemplate form =
                template("http://api/a/{{item.v}}/b?q={{item.v}}", "{'f': '{{item.v}}'}", BodyFormat.FORM, 1);
        if (text.isBlank() || Set.of(".", "..").contains(text)) {
            assertThatThrownBy(() -> form.fill(item(text))).isInstanceOf(UnusableItemException.class);
            return;
        }
        OutboundRequest request = form.fill(item(text));

        assertThat(request.url().getHost()).isEqualTo("api");
        assertThat(decoded(request.url().normalize().getRawPath(), "/")).containsExactly("", "a", text, "b");
        assertThat(decoded(request.url().getRawQuery(), "[&=;]")).containsExactly("q", text);
        assertThat(decoded(request.body(), "[&=;]")).containsExactly("f", text);
        assertThat(ExactJson.parse(template("http://api", "{'f': '<{{item.v}}>'}", null, 1)
                                .fill(item(text))
                                .body())
                        .get("f")
                        .asString())
                .isEqualTo("<" + text + ">");
    }

    @Property(tries = 500, seed = "2")
    void anUploadIsRefusedForWhatWouldStopItsRequest(
            @ForAll("awkwardText") String text, @ForAll boolean withBodyField) {
        RequestTemplate template = new RequestTemplate(
                new RequestTemplate.Source(
                        null,
                        "http://api/{{item.v}}",
                        Map.of("X", "{{item.v}}"),
                        json("['{{item.b}}']"),
                        null,
                        null,
                        1),
                Set.of());
        Values item = item(text);
        ((ObjectNode) item.item()).put(withBodyField ? "b" : "c", 1);
        boolean usable = withBodyField && text.matches("(?!( +|\\.\\.?)$)[ -~]+");

        List<ItemProblem> problems = UnusableItemException.problemsOf(() -> template.check(item));

        assertThat(problems.isEmpty()).isEqualTo(usable);
        assertThat(problems).isEqualTo(UnusableItemException.problemsOf(() -> template.fill(item)));
    }

    @Test
    void aLonePlaceholderKeepsItsTypeAndNumbersKeepTheirDigits() {
        RequestTemplate json = template(
                "http://api",
                "{'a': ['{{item.n}}', '{{ item.n }} x', '{{item.o.p.0}}', '{{item.a.b}}'], 'i': '{{index}}', 'c': '{{{{x}}'}",
                null,
                1);

        assertThat(json.fill(values("{'n': 9007199254740993.10, 'o': {'p': [null]}, 'a.b': true}"))
                        .body())
                .isEqualTo("{'a':[9007199254740993.10,'9007199254740993.10 x',null,true],'i':0,'c':'{{x}}'}"
                        .replace('\'', '"'));
    }

    @Test
    void onlyTheTemplateCanRepeatOrNestAFormsFields() {
        RequestTemplate form = template(
                "http://api", "{'To': '{{item.to}}', 'tag': ['a', 1], 'meta': {'k': 'v'}}", BodyFormat.FORM, 1);

        assertThat(decoded(form.fill(values("{'to': [1, 2]}")).body(), "&"))
                .containsExactly("To=[1,2]", "tag=a", "tag=1", "meta[k]=v");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "http://{{item.host}}/x||1|not in its scheme, host or port",
                "http://api{{item.x}}||1|not in its scheme, host or port",
                "http://api:{{item.x}}/||1|not in its scheme",
                "http://api/%{{item.x}}0||1|is not an address",
                "http://api/#{{item.x}}||1|must not hold #",
                "http://api/{{name}}||1|is not a placeholder",
                "http://api/{{item.x||1|no }} after it",
                "http://api/{{secrets.k}}||1|not among the secrets",
                "http://api|{'{{item.k}}': 1}|1|Only values take them",
                "http://api/{{item.x}}||2|a batch has many items",
                "http://api|{'a': 1}|2|must carry the items"
            })
    void aTemplateThatCouldMisleadIsRefused(String url, String body, int batchSize, String cause) {
        assertThatThrownBy(() -> template(url, body, null, batchSize))
                .isInstanceOf(Problem.class)
                .hasMessageContaining(cause);
    }

    static Values values(String item) {
        return Values.forCheck(TENANT, Map.of(), json(item));
    }

    static JsonNode json(String text) {
        return text == null ? null : ExactJson.parse(text.replace('\'', '"'));
    }

    private static RequestTemplate template(String url, String body, BodyFormat format, int batchSize) {
        return new RequestTemplate(
                new RequestTemplate.Source(null, url, Map.of(), json(body), null, format, batchSize), Set.of());
    }

    private static Values item(String text) {
        return Values.forCheck(
                TENANT, Map.of(), JsonNodeFactory.instance.objectNode().put("v", text));
    }

    private static List<String> decoded(String raw, String separator) {
        return Stream.of(raw.split(separator, -1))
                .map(part -> URLDecoder.decode(part, UTF_8))
                .toList();
    }
}
