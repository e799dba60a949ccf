(comment) @comment
(pair key: (_) @key value: (object) @body) @class
(pair key: (_) @key) @binding
(array (object (pair key: (_) @_key value: [(string) (number)] @key (#match? @_key "^\"(id|name)\"$"))) @class)
