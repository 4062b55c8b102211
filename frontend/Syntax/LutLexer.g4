lexer grammar LutLexer;

// Tokens.cpp makes these from '<' and '>', which keeps the parser's lookahead to three tokens.
// TYPE_OPEN is the '<' of `saturate<u8>(x)`. JOINED_GREATER is a '>' that touches a following '>'
// or '=': it may close a type, as in `saturate<fix<4, 4>>(x)`, or begin '>>', '>=' or '>>='.
// FIELDS_OPEN is the '{' of `Date { year }`. The other four are names, but for the start of an item.
tokens { TYPE_OPEN, JOINED_GREATER, FIELDS_OPEN, TYPE, STRUCT, ENUM, IMPL }

AS : 'as' ;
BREAK : 'break' ;
CONST : 'const' ;
CONTINUE : 'continue' ;
ELSE : 'else' ;
FALSE : 'false' ;
FN : 'fn' ;
FOR : 'for' ;
IF : 'if' ;
IN : 'in' ;
LET : 'let' ;
MATCH : 'match' ;
MUT : 'mut' ;
PUB : 'pub' ;
RETURN : 'return' ;
TRUE : 'true' ;
UNDERSCORE : '_' ;

// These may also be names.
FIX : 'fix' ;
IMPORT : 'import' ;
INT : 'int' ;
LASTING : 'lasting' ;
LUT : 'lut' ;
PUBLIC : 'public' ;
UFIX : 'ufix' ;

IDENTIFIER : [a-zA-Z_] Word* ;
// A number takes the letters after it too, so that `0b12` and `1u8` are refused as a whole.
NUMBER : Digits ('.' Digits)? ([eE] [+-]? Digits)? Word* ;
STRING : '"' StringPart* '"' ;
UNCLOSED_STRING : '"' StringPart* ;
LABEL : '\'' [a-zA-Z_] Word* ;
SINGLE_QUOTED : '\'' (Word+ | ~['\\\r\n] | '\\' ~[\r\n]) '\'' ;
DERIVE : '#[derive(' [a-zA-Z, \t\r\n]* ')]' ;

OPEN_PAREN : '(' ;
CLOSE_PAREN : ')' ;
OPEN_BRACKET : '[' ;
CLOSE_BRACKET : ']' ;
OPEN_BRACE : '{' ;
CLOSE_BRACE : '}' ;
COMMA : ',' ;
SEMICOLON : ';' ;
COLON : ':' ;
PATH : '::' ;
DOT : '.' ;
UNTIL : '..' ;
THROUGH : '..=' ;
ARROW : '->' ;
FAT_ARROW : '=>' ;

PLUS : '+' ;
MINUS : '-' ;
STAR : '*' ;
// No rule takes it, so that `x ** 2` is not read as `x * *2`.
POWER : '**' ;
SLASH : '/' ;
PERCENT : '%' ;
SHIFT_LEFT : '<<' ;
AMPERSAND : '&' ;
BAR : '|' ;
CARET : '^' ;
TILDE : '~' ;
BANG : '!' ;
AND : '&&' ;
OR : '||' ;
EQUAL : '==' ;
NOT_EQUAL : '!=' ;
LESS : '<' ;
LESS_EQUAL : '<=' ;
GREATER : '>' ;
ASSIGN : '=' ;
COMPOUND_ASSIGN : ([-+*/%&|^] | '<<') '=' ;

SPACE : [ \t\r\n]+ -> skip ;
LINE_COMMENT : '//' ~[\n]* -> skip ;
COMMENT_OPEN : '/*' -> pushMode(COMMENT) ;
STRAY : . ;

fragment Word : [a-zA-Z0-9_] ;
fragment Digits : [0-9] [0-9_]* ;
fragment StringPart : ~["\\\r\n] | '\\' ~[\r\n] ;

// Block comments nest.
mode COMMENT;
INNER_OPEN : '/*' -> pushMode(COMMENT), skip ;
COMMENT_CLOSE : '*/' -> popMode, skip ;
COMMENT_TEXT : (~[*/]+ | .) -> skip ;
