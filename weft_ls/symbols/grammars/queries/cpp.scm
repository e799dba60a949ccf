[(using_declaration) (namespace_alias_definition)] @import
(access_specifier) @import
(template_declaration parameters: (_) @attached)
(template_declaration (requires_clause) @attached)
(class_specifier name: (_) @name body: (_)) @class
(alias_declaration name: (_) @name) @binding
(concept_definition name: (_) @name) @binding
