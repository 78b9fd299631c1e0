#include "rows.h"

namespace cubesmith::runner {

const Row ROWS[] = {
{%- for row in rows %}
    {{ "{" }}{{ row.before }},
     {{ row.after }}},
{%- endfor %}
};

}  // namespace cubesmith::runner
